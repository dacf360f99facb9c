"""The experiment server. Importing this package loads neither Flask nor SQLAlchemy."""

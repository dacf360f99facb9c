"""The study's database: tables, connections, migrations, backups and restore."""

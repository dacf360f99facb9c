"""The links, codes and returns of each recruitment platform."""

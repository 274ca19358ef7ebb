"""A backup is a zip file of rows, uploads and secrets. It belongs to no one database, so it also moves between them."""

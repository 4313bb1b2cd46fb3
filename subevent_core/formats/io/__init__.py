"""What the formats share: text encodings, XML, tables, folders and safe output."""

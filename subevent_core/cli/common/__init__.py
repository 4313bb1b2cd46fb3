"""What the commands share: options, batches of documents and output."""

"""What the formats share about annotations: labels, implied links and valid trees."""

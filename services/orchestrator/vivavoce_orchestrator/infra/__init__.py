"""What the product stands on: MongoDB, the media store, the broker, outbound HTTP and signing."""

"""PyTorch blocks that plugins share."""

"""Ways in for programs that were written for Tesseract."""

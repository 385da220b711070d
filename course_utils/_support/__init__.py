"""What every engine shares, and no lesson teaches."""

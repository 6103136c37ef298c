"""The text classifier: a frozen encoder, and linear heads that are trained together. Most of it needs PyTorch."""

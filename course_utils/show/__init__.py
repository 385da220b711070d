"""Figures, scores, sound and controls, a module per topic. They hold no mathematics."""

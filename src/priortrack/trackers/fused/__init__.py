"""The default tracker. Cheap cues propose a place, and the visual prior judges it."""

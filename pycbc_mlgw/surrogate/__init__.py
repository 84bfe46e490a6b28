"""The core: parameters (`binary`) -> knots (`model`) -> samples (`waveform`)."""

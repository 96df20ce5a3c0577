"""The DGMM family: predict a target from blocks of measures."""

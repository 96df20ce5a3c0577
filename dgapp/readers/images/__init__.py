"""From images in MNI space to region means."""

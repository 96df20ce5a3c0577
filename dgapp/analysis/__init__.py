"""A cohort and settings in, a result out."""

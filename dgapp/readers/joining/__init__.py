"""Join the tables of a study by participant ID into a cohort."""

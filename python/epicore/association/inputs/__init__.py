"""From a user's data and options to a study that is ready to analyse."""

"""From a trained model to summaries: the options, the beam search and its constraints."""

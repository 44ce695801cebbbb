"""From a trained model to drafts: the options, the beam search and its constraints."""

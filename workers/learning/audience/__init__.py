"""Who will watch a film: the model that 20th Century Fox published as Merlin."""

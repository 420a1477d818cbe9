"""Running the servers, the workers, beat and Flower on one machine."""

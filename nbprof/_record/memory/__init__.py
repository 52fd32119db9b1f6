"""`memory=True`: follows every array, to tell which lines hold the devices' memory."""

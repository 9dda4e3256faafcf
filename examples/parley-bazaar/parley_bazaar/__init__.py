"""An example Parley plugin: a seller and a buyer haggle over a price."""

# The chart's values on the test cluster, whose images are loaded into the node.
image:
  registry: localhost

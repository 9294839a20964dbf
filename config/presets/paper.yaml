# Every experiment at full size. It goes on from the committed results; to compute everything
# anew, set start_from to this run's own folder.
seed: 2212
mnist_source: torchvision
start_from: results/reference

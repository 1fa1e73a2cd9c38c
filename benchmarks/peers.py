"""Time OpenCV's white balancers on a saved frame. speed.py runs this in an environment with the contrib wheel."""

import json
import sys
import time
import timeit

import cv2
import numpy as np

path, white_level, repeats = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
cv2.setNumThreads(1)
frame = np.load(path)
out = frame.copy()
learning_based = cv2.xphoto.createLearningBasedWB()
learning_based.setRangeMaxVal(white_level)
peers = {"GrayworldWB": cv2.xphoto.createGrayworldWB(), "LearningBasedWB": learning_based}
timers = {
    name: timeit.Timer(lambda p=peer: p.balanceWhite(frame, out), timer=time.thread_time)
    for name, peer in peers.items()
}
print(json.dumps({name: 1000 * min(timer.repeat(repeats, number=1)) for name, timer in timers.items()}))

"""An ONNX graph, run by onnxruntime on one thread. Serving, backtests and calibration all predict through it."""

import numpy as np
import onnxruntime

from aqmodel.errors import FormatError
from aqmodel.readings import Floats


class Graph:
    """Takes one float input, [row, feature], and gives its first output."""

    def __init__(self, data: bytes, features: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
            self._input = self._session.get_inputs()[0].name
            self.outputs = self(np.zeros((1, features), np.float32)).size
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise FormatError(f"the model file holds a graph that cannot be run: {error}") from None

    def __call__(self, rows: Floats) -> Floats:
        result: Floats = self._session.run(None, {self._input: rows})[0]
        return result

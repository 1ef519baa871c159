"""A fitted expert as one ONNX graph: fill the gaps, standardise, then a linear map and a second opinion."""

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from aqmodel.forecast.pooled.boosting import TOTAL_RATE
from aqmodel.forecast.pooled.second_opinion import TREE_SHARE, Opinion
from aqmodel.readings import Floats


def graph_of(mean: Floats, deviation: Floats, linear: Floats, opinion: Opinion | None) -> bytes:
    """`linear` is [feature and then the intercept, output]. The opinion's outputs follow the line's."""
    constants = {"mean": mean, "factor": 1 / deviation, "slopes": linear[:-1], "intercepts": linear[-1]}
    nodes = [
        helper.make_node("IsNaN", ["features"], ["missing"]),
        helper.make_node("Where", ["missing", "mean", "features"], ["filled"]),
        helper.make_node("Sub", ["filled", "mean"], ["centred"]),
        helper.make_node("Mul", ["centred", "factor"], ["standard"]),
        helper.make_node("Gemm", ["standard", "slopes", "intercepts"], ["line"]),
    ]
    parts = ["line"]
    if opinion:
        for name, matrix in (("in", opinion.network.hidden), ("out", (1 - TREE_SHARE) * opinion.network.output)):
            constants |= {f"{name}_slopes": matrix[:-1], f"{name}_biases": matrix[-1]}
        nodes += [
            helper.make_node("Constant", [], ["columns"], value_ints=opinion.columns.tolist()),
            helper.make_node("Gather", ["standard", "columns"], ["chosen"], axis=1),
            helper.make_node("Gemm", ["chosen", "in_slopes", "in_biases"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["hidden"]),
            helper.make_node("Gemm", ["hidden", "out_slopes", "out_biases"], ["perceptrons"]),
            _trees_of(opinion),
            helper.make_node("Add", ["trees", "perceptrons"], ["opinion"]),
        ]
        parts.append("opinion")
    nodes.append(helper.make_node("Concat", parts, ["output"], axis=1))
    graph = helper.make_graph(
        nodes,
        "expert",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, len(mean)])],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, [None, None])],
        [numpy_helper.from_array(value.astype(np.float32), name) for name, value in constants.items()],
    )
    operators = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
    data: bytes = helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString(deterministic=True)
    return data


def _trees_of(opinion: Opinion) -> NodeProto:
    trees, outputs = opinion.trees, opinion.held_out.shape[1]
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree.tree_, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "threshold", "value")
    )
    sizes = [tree.tree_.node_count for tree in trees]
    tree, node = np.repeat(np.arange(len(trees)), sizes), np.concatenate([np.arange(size) for size in sizes])
    leaf = left < 0
    return helper.make_node(
        "TreeEnsembleRegressor",
        ["chosen"],
        ["trees"],
        domain="ai.onnx.ml",
        n_targets=outputs,
        nodes_treeids=tree.tolist(),
        nodes_nodeids=node.tolist(),
        nodes_modes=np.where(leaf, "LEAF", "BRANCH_LEQ").tolist(),
        nodes_featureids=np.maximum(feature, 0).tolist(),
        nodes_values=threshold.tolist(),
        nodes_truenodeids=np.maximum(left, 0).tolist(),
        nodes_falsenodeids=np.maximum(right, 0).tolist(),
        target_treeids=np.repeat(tree[leaf], outputs).tolist(),
        target_nodeids=np.repeat(node[leaf], outputs).tolist(),
        target_ids=list(range(outputs)) * int(leaf.sum()),
        target_weights=(TREE_SHARE * TOTAL_RATE / len(trees) * value[leaf]).ravel().tolist(),
    )

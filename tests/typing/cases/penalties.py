from typing import assert_type

from sumtoone import L1, BinaryLogistic, ElasticNet, SoftmaxModel, SoftmaxRegression

labels: list[str] = ["a", "b"]
assert_type(SoftmaxRegression(L1()).fit([[0.0], [1.0]], labels), SoftmaxModel[str])
assert_type(BinaryLogistic(ElasticNet(0.1, 0.9)).fit([[0.0], [1.0]], labels), SoftmaxModel[str])
assert_type(ElasticNet(mix=0.2).strength, float | None)
assert_type(L1(0.1).mix, float)

L1(0.1, mix=0.5)  # rejected
ElasticNet(mix=None)  # rejected
SoftmaxRegression("l1")  # rejected
SoftmaxRegression(L1)  # rejected
ElasticNet().mix = 0.1  # rejected

from sumtoone import BinaryLogistic, OneVsRest, SoftmaxRegression, log_loss

X, y = [[120, 25], [150, 50], [180, 75]], ["child", "teen", "adult"]

shares = SoftmaxRegression().fit(X, y).predict(X)  # Distribution[str]
scores = OneVsRest(BinaryLogistic()).fit(X, y).predict(X)  # IndependentScores[str]

log_loss(shares, y)  # fine: each row sums to one
log_loss(scores, y)  # rejected: a row can sum to 1.33

# Makes the files beside it, with R's PMA 1.2.3 (conda-forge's r-pma). In this folder:
#     Rscript make.R
set.seed(1)
n <- 40
shared <- rnorm(n)
x <- round(matrix(rnorm(n * 12), n) + outer(shared, c(1, 0.8, -0.6, rep(0, 9))), 2)
y <- round(matrix(rnorm(n * 50), n) + outer(shared, c(1, -1, 0.7, 0.5, rep(0, 46))), 2)
write.table(cbind(x, y), "data.csv", sep = ",", row.names = FALSE, col.names = FALSE)

penalties <- rbind(c(0.3, 0.3), c(0.5, 0.2), c(0.7, 0.6), c(0.1, 0.5), c(1, 1))
weights <- t(apply(penalties, 1, function(p) {
  fit <- PMA::CCA(x, y, penaltyx = p[1], penaltyz = p[2], niter = 1000, trace = FALSE)
  c(p, round(c(fit$u, fit$v), 8))
}))
write.table(weights, "weights.csv", sep = ",", row.names = FALSE, col.names = FALSE)

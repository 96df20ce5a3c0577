# Seconds for PMA to tune on 30 inner training sets. The arguments are X, Y and the grid, as text.
tables <- lapply(commandArgs(TRUE), function(file) as.matrix(read.table(file)))
x <- tables[[1]]; y <- tables[[2]]; grid <- tables[[3]]
set.seed(0)
once <- function() system.time(for (fold in 1:30) {
  rows <- sample(nrow(x), round(0.64 * nrow(x)))
  a <- scale(x[rows, ]); b <- scale(y[rows, ])
  start <- svd(crossprod(a, b), nu = 0, nv = 1)$v  # once a fold, as CCA.permute does
  for (k in seq_len(nrow(grid)))
    PMA::CCA(a, b, penaltyx = grid[k, 1], penaltyz = grid[k, 2], v = start,
             standardize = FALSE, trace = FALSE)
})[["elapsed"]]
cat(median(replicate(3, once())))

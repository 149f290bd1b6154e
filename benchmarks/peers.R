# The R peers. r_session.py sends one expression a line, and arrays through a file.

least_squares <- function(X1, y) {
  fit <- .lm.fit(X1, y)
  variance <- drop(crossprod(fit$residuals)) / (nrow(X1) - ncol(X1))
  c(fit$coefficients[-1], sqrt(variance * diag(chol2inv(fit$qr, ncol(X1))))[-1])
}

coefficients_of <- function(X, y) lm.fit(X, y)$coefficients

# glmnet's default threshold, 1e-7, leaves errors in the second digit of a coefficient.
lasso_path <- function(X, y, alphas) {
  glmnet::glmnet(X, y, lambda = alphas, thresh = 1e-10)$beta
}

lasso_cv <- function(X, y, alphas, folds) {
  glmnet::cv.glmnet(X, y, lambda = alphas, foldid = folds + 1, standardize = FALSE,
                    thresh = 1e-10)$cvm
}

# Solved at each point of `at`, with no interpolation. locfit's Gaussian has SD h / 2.5.
local_lines <- function(X, y, k, at) {
  fit <- locfit::locfit.raw(X, y, alpha = c(0, 2.5 * k), deg = 1, kern = "gauss", ev = at)
  predict(fit, where = "fitp")
}

left_out <- function(X, y, ks) sapply(ks, function(k) local_lines(X, y, k, locfit::dat(cv = TRUE)))

binned_curve <- function(x, y, k, points) {
  KernSmooth::locpoly(x, y, degree = 1, bandwidth = k, gridsize = length(points),
                      range.x = range(points))$y
}

exchange <- commandArgs(trailingOnly = TRUE)

receive <- function(name, shape) {
  values <- readBin(exchange, "double", prod(shape))
  if (length(shape) > 1) dim(values) <- shape
  assign(name, values, globalenv())
  name
}

timed <- function(call) {
  start <- unclass(Sys.time())
  answer <- call()
  seconds <- unclass(Sys.time()) - start
  writeBin(as.double(as.matrix(answer)), exchange)
  seconds
}

versions <- function() {
  packages <- c("glmnet", "locfit", "KernSmooth")
  found <- sapply(packages, function(name) {
    if (requireNamespace(name, quietly = TRUE)) format(packageVersion(name)) else "(not installed)"
  })
  blas <- extSoftVersion()["BLAS"]
  paste0("R ", getRversion(), " on ", basename(dirname(blas)), "/", basename(blas), ", with ",
         paste(packages, found, collapse = ", "))
}

requests <- file("stdin", "r")
while (length(request <- readLines(requests, 1))) {
  cat(eval(str2lang(request)), "\n")
  flush(stdout())
}

# Times one R peer on a matrix of doubles and writes its unmixing matrix.
# Arguments: input file, peer, samples, channels, components, output file.
arguments <- commandArgs(trailingOnly = TRUE)
size <- as.integer(arguments[3:5])
x <- matrix(readBin(arguments[1], "double", size[1] * size[2]), size[1], byrow = TRUE)
fit <- switch(arguments[2],
  JADE = function() JADE::JADE(x, n.comp = size[3], maxiter = 1000)$W,
  icajade = function() ica::icajade(x, nc = size[3], maxit = 1000)$W
)
invisible(loadNamespace(if (arguments[2] == "JADE") "JADE" else "ica"))
times <- c()
while (length(times) < 2 || sum(times) < 3) {
  times <- c(times, system.time(w <- fit())[["elapsed"]])
  if (sum(times) > 10) break
}
writeBin(as.vector(t(w)), arguments[6])
cat(min(times))

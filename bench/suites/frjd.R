# Times JADE::frjd and writes its rotation.
# Arguments: input file, matrices, dimension, output file.
arguments <- commandArgs(trailingOnly = TRUE)
size <- as.integer(arguments[2:3])
stack <- array(readBin(arguments[1], "double", size[1] * size[2]^2), size[c(2, 2, 1)])
v <- JADE::frjd(stack, maxiter = 1000)$V
calls <- 0
seconds <- 0
while (seconds < 1) {
  seconds <- seconds + system.time(JADE::frjd(stack, maxiter = 1000), gcFirst = FALSE)[["elapsed"]]
  calls <- calls + 1
}
writeBin(as.vector(v), arguments[4])
cat(seconds / calls)

# Learn from the CSV file in the first argument. Prints "method seconds", then "method from to" for each arc of
# its CPDAG, where an undirected edge appears both ways.
suppressMessages(library(bnlearn))
data <- read.csv(commandArgs(TRUE)[1], colClasses = "factor", check.names = FALSE, na.strings = character())
methods <- list(pc.stable = function() pc.stable(data, test = "mi", alpha = 0.01), tabu = function() cpdag(tabu(data)))
for (name in names(methods)) {
  seconds <- min(replicate(2, system.time(graph <<- suppressWarnings(methods[[name]]()))[["elapsed"]]))
  cat(name, seconds, "\n")
  cat(paste(name, arcs(graph)[, 1], arcs(graph)[, 2]), sep = "\n")
}

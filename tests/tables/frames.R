# Writes frames.rda, for what rdata cannot write. Run it in this folder; it needs haven.
plain <- data.frame(
  g = factor(c("b", "a", NA)), n = c(1L, NA, 3L), town = c("Zürich", NA, "Bern"),
  ok = c(TRUE, NA, FALSE), day = as.Date(c("2024-03-01", NA, "9999-12-31")),
  at = as.POSIXct(c("2024-03-01 12:30", NA, "2024-07-01 00:00"), tz = "Europe/Berlin"),
  row.names = c("Ann", "Bob", "Cy")
)
odd <- data.frame(a = 1:3, a = c(2, 4, 7), check.names = FALSE)
odd$list <- list(1, 2, 3)
odd$scaled <- scale(1:3)
odd$wide <- matrix(1:6, 3)
survey <- data.frame(
  sex = haven::labelled_spss(c(1, 2, 9), c(male = 1, female = 2, refused = 9), na_values = 9),
  pay = haven::labelled_spss(c(100, -8, 250.5), c(unsure = -8), na_range = c(-9, -1))
)
grid <- matrix(1:6, 3, dimnames = list(NULL, c("u", "v")))
parts <- list(train = data.frame(x = c(1, 2)), test = data.frame(x = 3))
fit <- lm(scaled ~ 1, odd)
double <- function(x) 2 * x
huge <- data.frame(x = 1:300000)
save(plain, odd, survey, grid, parts, fit, double, huge, file = "frames.rda")

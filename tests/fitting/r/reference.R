# Writes reference.csv, which test_against_r.py reads. Needs R with the car package.
# From this folder: Rscript reference.R
suppressMessages(library(car))
invisible(Sys.setlocale("LC_COLLATE", "C")) # sort group names as Python does

# data set | formula in regwidgets | formula in R, if it differs | terms for the nested F-test
cases <- read.table(sep = "|", strip.white = TRUE, quote = "", col.names = c(
  "data", "formula", "r_formula", "drop"
), text = "
states   | violent ~ poverty + single                      | | single
states   | violent ~ 0 + poverty + single                  | | single
states   | np.log(violent) ~ np.sqrt(urban) + poverty + hs_grad | log(violent) ~ sqrt(urban) + poverty + hs_grad | poverty;hs_grad
states   | murder ~ poverty * urban + single               | | poverty:urban
states   | violent ~ urban + I(urban**2) + I(urban**3) + single | violent ~ urban + I(urban^2) + I(urban^3) + single | single
possum   | total_l ~ head_l + tail_l + age + sex + pop     | | age
possum   | total_l ~ head_l + C(site) + sex                | total_l ~ head_l + factor(site) + sex | head_l;sex
possum   | head_l ~ sex * pop + total_l                    | | sex:pop
diabetes | target ~ age + bmi + bp + s1 + s2 + s3 + s4 + s5 + s6 | | s1;s2;s3;s4;s5;s6
diabetes | target ~ poly(bmi, 3) + bp + scale(s5)          | | bp
diabetes | target ~ (bmi + bp + s5)**2                     | target ~ (bmi + bp + s5)^2 | bmi:bp;bp:s5
iris     | sepal_width ~ sepal_length + species            | | species
iris     | sepal_width ~ sepal_length * species            | | sepal_length:species
iris     | sepal_width ~ 0 + species + petal_width         | | species
iris     | petal_length ~ species + species:petal_width    | | species:petal_width
")

rows <- lapply(seq_len(nrow(cases)), function(i) {
  case <- cases[i, ]
  data <- read.csv(sprintf("../../../regwidgets/datasets/%s.csv", case$data))
  model <- lm(as.formula(if (nzchar(case$r_formula)) case$r_formula else case$formula), data)
  used <- data[rownames(model.frame(model)), ]
  smaller <- update(model, paste(". ~ . -", gsub(";", " - ", case$drop)), data = used)
  fit <- summary(model)
  nested <- anova(smaller, model)[2, ]
  values <- list(
    estimate = coef(fit)[, 1], std_error = coef(fit)[, 2], t = coef(fit)[, 3],
    p_value = coef(fit)[, 4], ci_low = confint(model)[, 1], ci_high = confint(model)[, 2],
    fit = c(fit$r.squared, fit$adj.r.squared, deviance(model), nobs(model)),
    overall = fit$fstatistic,
    nested = c(nested$F, nested$Df, nested$Res.Df, nested$`Pr(>F)`),
    leverage = hatvalues(model)[1:5], cooks_distance = cooks.distance(model)[1:5],
    prediction = t(predict(model, used[1:3, ], interval = "prediction")),
    confidence = t(predict(model, used[1:3, ], interval = "confidence"))
  )
  if (attr(terms(model), "intercept")) values$vif <- as.matrix(suppressMessages(vif(model)))[, 1]
  data.frame(
    data = case$data, formula = case$formula, drop = case$drop, quantity = names(values),
    values = sapply(values, function(v) paste(sprintf("%.13g", v), collapse = " "))
  )
})
write.csv(do.call(rbind, rows), "reference.csv", row.names = FALSE)

// The default asteroid model with Wary's priors: non-centred, and vectorised over people.
data {
  int N; int T; array[T] vector[N] y; array[T, 2] real safe;
  array[T] vector[N] wall; array[T] vector[N] density_if_still;
  vector[13] centre; vector[13] uncertainty; vector[12] spread; vector[12] firmness;
}
transformed data {
  array[T] vector[N] top; array[T] vector[N] inside; array[T] vector[N] outward; array[T] vector[N] free;
  for (t in 1:T) for (n in 1:N) {
    top[t, n] = y[t, n] > 0.5;
    inside[t, n] = fmin(fmax(y[t, n], 0.025), 0.975);
    outward[t, n] = wall[t, n] < 0 ? 1 : -1;
    free[t, n] = wall[t, n] == 0;
  }
}
parameters { vector[12] mu; vector<lower=0>[12] sigma; matrix[N, 12] z; real middle; }
model {
  matrix[N, 12] x = rep_matrix(mu', N) + diag_post_multiply(z, sigma);
  vector[N] keep = 1 - inv_logit(x[, 1]); vector[N] ts = inv_logit(x[, 2]); vector[N] td = inv_logit(x[, 3]);
  vector[N] om = inv_logit(x[, 4]); vector[N] rest = 1 - om; vector[N] sensitivity = exp(x[, 5]);
  vector[N] stay = x[, 6]; vector[N] bias = x[, 7]; vector[N] stillness = inv_logit(x[, 8]);
  vector[N] spot = exp(x[, 9]); vector[N] grading = x[, 10]; vector[N] inertia = x[, 11];
  vector[N] sharp = exp(-x[, 12]);
  vector[N] a1 = ones_vector(N); vector[N] b1 = a1; vector[N] a2 = a1; vector[N] b2 = a1;
  append_row(mu, middle) ~ normal(centre, uncertainty); to_vector(z) ~ std_normal();
  target += dot_product(firmness - 1, log(sigma)) - dot_product(firmness, square(sigma ./ spread)) / 2;
  for (t in 1:T) {
    vector[N] w1 = om + top[t] .* rest; vector[N] w2 = om + (1 - top[t]) .* rest;
    int s = max(t - 1, 1);
    vector[N] p = inv_logit(sensitivity .* (a1 ./ (a1 + b1) - a2 ./ (a2 + b2)) + stay .* ((t > 1) * (2 * top[s] - 1)) + bias);
    vector[N] graded = middle + grading .* (p - 0.5);
    vector[N] between = graded + inertia .* ((0.5 + (t > 1) * (y[s] - 0.5)) - graded);
    array[2] vector[N] density;
    for (k in 1:2) {
      vector[N] aim = k == 1 ? between + spot : between - spot;
      vector[N] sharpness = sharp .* inv_sqrt(1 - 0.75 * fmin(square(2 * aim - 1), 1));
      vector[N] beyond = inv_logit(outward[t] .* (inside[t] - aim) .* sharpness);
      vector[N] moving = beyond .* (free[t] .* (1 - beyond) .* sharpness + (1 - free[t]) / 0.025);
      density[k] = moving + stillness .* ((t > 1) * (k == 1 ? top[s] : 1 - top[s])) .* (density_if_still[t] - moving);
    }
    target += sum(log(0.001 + 0.999 * (density[2] + p .* (density[1] - density[2]))));
    if (safe[t, 1] > 0) { a1 = keep .* a1 + ts .* w1; b1 = keep .* b1; } else { a1 = keep .* a1; b1 = keep .* b1 + td .* w1; }
    if (safe[t, 2] > 0) { a2 = keep .* a2 + ts .* w2; b2 = keep .* b2; } else { a2 = keep .* a2; b2 = keep .* b2 + td .* w2; }
  }
}

/// Preintegrates IMU samples into the fields and the information matrix of an "imu.preintegrated"
/// factor. It is plain C99, and needs only libm.
///
/// Errors are ordered as the factor's residuals: position, rotation, velocity. A bias is the
/// accelerometer's three coordinates and then the gyroscope's. Matrices are stored by rows.
#ifndef ALIDADE_IMU_H
#define ALIDADE_IMU_H

// NOLINTBEGIN(modernize-*): this is C.
#include <math.h>
#include <string.h>

/// Densities of white noise, as a data sheet gives them.
typedef struct alidade_imu_noise {
  double accelerometer;  ///< m / s^2 / sqrt(Hz)
  double gyroscope;      ///< rad / s / sqrt(Hz)
} alidade_imu_noise;

/// All members but the last are the factor's fields of those names.
typedef struct alidade_imu_interval {
  double duration;
  double delta_position[3];
  double delta_rotation[4];  ///< (qx, qy, qz, qw)
  double delta_velocity[3];
  double bias[6];  ///< That was taken off the samples.
  double by_bias[9 * 6];
  double covariance[9 * 9];
} alidade_imu_interval;

/// product = a b, for `a` of n by m and `b` of m by k. It must not overlap them.
static inline void alidade_detail_multiply(const double* a, const double* b, int n, int m, int k,
                                           double* product) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < k; ++j) {
      double sum = 0;
      for (int l = 0; l < m; ++l) sum += a[i * m + l] * b[l * k + j];
      product[i * k + j] = sum;
    }
  }
}

/// The matrix of p -> plain p + across (w x p) + along (w . p) w.
static inline void alidade_detail_about(const double* w, double plain, double across, double along,
                                        double* matrix) {
  const double skew[9] = {0, -w[2], w[1], w[2], 0, -w[0], -w[1], w[0], 0};
  for (int k = 0; k < 9; ++k) {
    matrix[k] = (k % 4 == 0 ? plain : 0) + across * skew[k] + along * w[k / 3] * w[k % 3];
  }
}

static inline void alidade_detail_matrix(const double* q, double* matrix) {
  alidade_detail_about(q, 2 * q[3] * q[3] - 1, 2 * q[3], 2, matrix);
}

/// product = a b, at unit length. It may be either of them.
static inline void alidade_detail_compose(const double* a, const double* b, double* product) {
  const double left[16] = {a[3],  -a[2], a[1], a[0], a[2],  a[3],  -a[0], a[1],
                           -a[1], a[0],  a[3], a[2], -a[0], -a[1], -a[2], a[3]};
  double q[4];
  alidade_detail_multiply(left, b, 4, 4, 1, q);
  const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  for (int k = 0; k < 4; ++k) product[k] = q[k] / length;
}

/// Turning at `rate` for `seconds`, and how the error after it follows from the error before it
/// and from the gyroscope's bias.
typedef struct alidade_detail_turn {
  double quaternion[4], by_error[9], by_bias[9];
} alidade_detail_turn;

static inline alidade_detail_turn alidade_detail_turn_at(const double* rate, double seconds) {
  const double w[3] = {rate[0] * seconds, rate[1] * seconds, rate[2] * seconds};
  // Below 1e-8 the ratios have reached their limits.
  const double angle = fmax(sqrt(w[0] * w[0] + w[1] * w[1] + w[2] * w[2]), 1e-8);
  const double half = sin(angle / 2) / angle;
  const double c1 = sin(angle) / angle;
  const double c2 = 2 * half * half;
  const double c3 = (1 - c1) / (angle * angle);
  alidade_detail_turn turn = {{half * w[0], half * w[1], half * w[2], cos(angle / 2)}, {0}, {0}};
  alidade_detail_about(w, cos(angle), -c1, c2, turn.by_error);
  alidade_detail_about(w, -seconds * c1, seconds * c2, -seconds * c3, turn.by_bias);
  return turn;
}

/// Carries the Jacobian and the covariance over a sample that maps errors by `a` and biases by `b`.
static inline void alidade_detail_propagate(alidade_imu_interval* interval, const double* a,
                                            const double* b, double seconds,
                                            alidade_imu_noise noise) {
  double moved[9 * 9];
  alidade_detail_multiply(a, interval->by_bias, 9, 9, 6, moved);
  for (int k = 0; k < 9 * 6; ++k) interval->by_bias[k] = moved[k] + b[k];

  const double variances[2] = {noise.accelerometer * noise.accelerometer / seconds,
                               noise.gyroscope * noise.gyroscope / seconds};
  alidade_detail_multiply(a, interval->covariance, 9, 9, 9, moved);
  for (int i = 0; i < 9; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int k = 0; k < 9; ++k) sum += moved[9 * i + k] * a[9 * j + k];
      for (int k = 0; k < 6; ++k) sum += variances[k / 3] * b[6 * i + k] * b[6 * j + k];
      // Noise within a sample moves the position by more than its mean does. With that share, even
      // one sample has an information matrix.
      if (i == j && i < 3) sum += variances[0] * pow(seconds, 4) / 12;
      interval->covariance[9 * i + j] = interval->covariance[9 * j + i] = sum;
    }
  }
}

/// An empty interval, given the present estimate of the bias.
static inline alidade_imu_interval alidade_imu_begin(const double* bias) {
  alidade_imu_interval interval;
  memset(&interval, 0, sizeof interval);
  interval.delta_rotation[3] = 1;
  memcpy(interval.bias, bias, sizeof interval.bias);
  return interval;
}

/// Adds the mean specific force and angular rate over the next `seconds`, in the body's axes.
/// Returns 1; or 0, and adds nothing, if a number is not finite or `seconds` is not above 0.
static inline int alidade_imu_add(alidade_imu_interval* interval, const double* accelerometer,
                                  const double* gyroscope, double seconds,
                                  alidade_imu_noise noise) {
  double force[3];
  double rate[3];
  int valid = seconds > 0 && isfinite(seconds + noise.accelerometer + noise.gyroscope);
  for (int k = 0; k < 3; ++k) {
    force[k] = accelerometer[k] - interval->bias[k];
    rate[k] = gyroscope[k] - interval->bias[3 + k];
    valid = valid && isfinite(force[k] + rate[k]);
  }
  if (!valid) return 0;

  // The force acts at the attitude of the sample's middle, which is exact to second order.
  const alidade_detail_turn half = alidade_detail_turn_at(rate, seconds / 2);
  const alidade_detail_turn whole = alidade_detail_turn_at(rate, seconds);
  double middle[4];
  double attitude[9];
  double acceleration[3];
  alidade_detail_compose(interval->delta_rotation, half.quaternion, middle);
  alidade_detail_matrix(middle, attitude);
  alidade_detail_multiply(attitude, force, 3, 3, 1, acceleration);

  double lever[9];
  double by_middle[9];
  double by_error[9];
  double by_gyroscope[9];
  alidade_detail_about(force, 0, -1, 0, lever);
  alidade_detail_multiply(attitude, lever, 3, 3, 3, by_middle);
  alidade_detail_multiply(by_middle, half.by_error, 3, 3, 3, by_error);
  alidade_detail_multiply(by_middle, half.by_bias, 3, 3, 3, by_gyroscope);

  double a[9 * 9] = {0};
  double b[9 * 6] = {0};
  for (int i = 0; i < 3; ++i) {
    const int rows[2] = {i, 6 + i};
    const double gains[2] = {seconds * seconds / 2, seconds};
    a[9 * i + i] = a[9 * (6 + i) + 6 + i] = 1;
    a[9 * i + 6 + i] = seconds;
    for (int j = 0; j < 3; ++j) {
      a[9 * (3 + i) + 3 + j] = whole.by_error[3 * i + j];
      b[6 * (3 + i) + 3 + j] = whole.by_bias[3 * i + j];
      for (int k = 0; k < 2; ++k) {
        a[9 * rows[k] + 3 + j] = gains[k] * by_error[3 * i + j];
        b[6 * rows[k] + j] = -gains[k] * attitude[3 * i + j];
        b[6 * rows[k] + 3 + j] = gains[k] * by_gyroscope[3 * i + j];
      }
    }
    interval->delta_position[i] += seconds * interval->delta_velocity[i];
    interval->delta_position[i] += gains[0] * acceleration[i];
    interval->delta_velocity[i] += gains[1] * acceleration[i];
  }
  alidade_detail_compose(interval->delta_rotation, whole.quaternion, interval->delta_rotation);
  interval->duration += seconds;
  alidade_detail_propagate(interval, a, b, seconds, noise);
  return 1;
}

/// Writes the covariance's inverse, 9 by 9. Returns 1; or 0 if there is none, as without samples or
/// without noise.
static inline int alidade_imu_information(const alidade_imu_interval* interval,
                                          double* information) {
  // Sweeping each pivot of a positive definite matrix leaves its inverse, negated and symmetric.
  double* m = information;
  memcpy(m, interval->covariance, sizeof interval->covariance);
  for (int p = 0; p < 9; ++p) {
    const double pivot = m[9 * p + p];
    if (!(pivot > 1e-12 * interval->covariance[9 * p + p])) return 0;
    for (int i = 0; i < 9; ++i) {
      for (int j = 0; j < 9; ++j) {
        if (i != p && j != p) m[9 * i + j] -= m[9 * i + p] * m[9 * p + j] / pivot;
      }
    }
    for (int i = 0; i < 9; ++i) m[9 * i + p] = m[9 * p + i] = (i == p ? -1 : m[9 * i + p]) / pivot;
  }
  for (int k = 0; k < 9 * 9; ++k) m[k] = -m[k];
  return 1;
}

/// Moves an "se3" pose and a velocity in the world from the interval's start to its end.
static inline void alidade_imu_predict(const alidade_imu_interval* interval, const double* gravity,
                                       double* pose, double* velocity) {
  const double seconds = interval->duration;
  double attitude[9];
  double shift[3];
  double gain[3];
  alidade_detail_matrix(pose + 3, attitude);
  alidade_detail_multiply(attitude, interval->delta_position, 3, 3, 1, shift);
  alidade_detail_multiply(attitude, interval->delta_velocity, 3, 3, 1, gain);
  for (int k = 0; k < 3; ++k) {
    pose[k] += seconds * (velocity[k] + seconds / 2 * gravity[k]) + shift[k];
    velocity[k] += seconds * gravity[k] + gain[k];
  }
  alidade_detail_compose(pose + 3, interval->delta_rotation, pose + 3);
}
// NOLINTEND(modernize-*)

#endif

// Matches two images' binary descriptors with Lowe's ratio test, through the C API.
#include <stdio.h>

#include <alidade/alidade.h>

int main(void) {
  const uint8_t queries[3][2] = {{0x0F, 0x00}, {0xFF, 0xF0}, {0x0F, 0xF0}};
  const uint8_t trains[2][2] = {{0xFF, 0xF1}, {0x0F, 0x01}};
  const alidade_array sets[2] = {alidade_matrix(queries, ALIDADE_UINT8, 3, 2),
                                 alidade_matrix(trains, ALIDADE_UINT8, 2, 2)};
  const alidade_match_job job = {.struct_size = sizeof job, .set_count = 2, .descriptors = sets};

  alidade_context* context = NULL;
  alidade_options* options = NULL;
  alidade_matches* matches = NULL;
  alidade_error* error = NULL;
  alidade_matches_info found = {.struct_size = sizeof found};
  const int failed = alidade_context_create(NULL, &context, &error) ||
                     alidade_options_create(&options, &error) ||
                     alidade_options_set_real(options, "ratio", 0.8, &error) ||
                     alidade_matches_create(context, ALIDADE_CPU, &matches, &error) ||
                     alidade_match_descriptors(&job, options, matches, &error) ||
                     alidade_matches_describe(matches, &found, &error);
  if (failed) fprintf(stderr, "%s\n", alidade_error_message(error));
  for (int64_t i = 0; i < found.count; ++i) {
    const alidade_match match = found.matches[i];
    printf("query %d, train %d, distance %g\n", match.query, match.train, match.distance);
  }

  alidade_error_release(error);
  alidade_matches_release(matches);
  alidade_options_release(options);
  alidade_context_release(context);
  return failed;
}

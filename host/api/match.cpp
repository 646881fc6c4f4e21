#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/pipelines/matching/matching.hpp"

using namespace alidade::host;

struct alidade_collection {
  std::shared_ptr<Context> context;
  Collection collection;
};

struct alidade_matches {
  std::shared_ptr<Context> context;
  Matching matching;
};

alidade_status alidade_collection_create(alidade_context* context, const alidade_options* options,
                                         alidade_collection** collection, alidade_error** error) {
  return guard(error, [&] {
    const std::shared_ptr<Context>& shared = required(context, "context").shared;
    alidade_collection*& made = required(collection, "collection");
    const CheckedOptions checked("collection", Collection::option_table(), values_of(options));
    made = new alidade_collection{shared, Collection(shared->device, checked)};
  });
}

void alidade_collection_release(alidade_collection* collection) { delete collection; }

alidade_status alidade_collection_put(alidade_collection* collection, int32_t first, int32_t count,
                                      const alidade_array* descriptors,
                                      const alidade_array* keypoints, alidade_error** error) {
  return guard(error, [&] {
    const DeviceScope scope(required(collection, "collection").context->device.backend());
    collection->collection.put(first, count, descriptors, keypoints);
  });
}

alidade_status alidade_collection_describe(const alidade_collection* collection,
                                           alidade_collection_info* info, alidade_error** error) {
  return guard(error,
               [&] { fill(info, "info", required(collection, "collection").collection.info()); });
}

alidade_status alidade_matches_create(alidade_context* context, alidade_device_kind device,
                                      alidade_matches** matches, alidade_error** error) {
  return guard(error, [&] {
    const std::shared_ptr<Context>& shared = required(context, "context").shared;
    alidade_matches*& made = required(matches, "matches");
    const DeviceScope scope(shared->device.backend());
    made = new alidade_matches{shared, Matching(shared->device, shared->registry, device)};
  });
}

void alidade_matches_release(alidade_matches* matches) { delete matches; }

alidade_status alidade_matches_describe(const alidade_matches* matches, alidade_matches_info* info,
                                        alidade_error** error) {
  return guard(error, [&] { fill(info, "info", required(matches, "matches").matching.info()); });
}

alidade_status alidade_match_descriptors(const alidade_match_job* job,
                                         const alidade_options* options, alidade_matches* matches,
                                         alidade_error** error) {
  return guard(error, [&] {
    const alidade_collection* kept = sized(job, "job").collection;
    const DeviceScope scope(required(matches, "matches").context->device.backend());
    matches->matching.run(*job, kept != nullptr ? &kept->collection : nullptr, values_of(options));
  });
}

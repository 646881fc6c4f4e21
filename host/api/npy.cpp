#include "host/formats/npy/npy.hpp"

#include <alidade/npy.h>

#include "host/api/guard.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

struct alidade_npy {
  formats::Npy content;
};

alidade_status alidade_npy_read(const char* path, alidade_npy** npy, alidade_error** error) {
  return guard(error, [&] {
    alidade_npy*& made = required(npy, "npy");
    made = new alidade_npy{formats::Npy(required_name(path, "path"))};
  });
}

void alidade_npy_release(alidade_npy* npy) { delete npy; }

alidade_status alidade_npy_describe(const alidade_npy* npy, alidade_array* array,
                                    alidade_error** error) {
  return guard(error, [&] { fill(array, "array", required(npy, "npy").content.array()); });
}

alidade_status alidade_npy_convert(alidade_npy* npy, alidade_element_type type,
                                   alidade_error** error) {
  return guard(error, [&] { required(npy, "npy").content.convert(type); });
}

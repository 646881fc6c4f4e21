/// The C API with C++ ownership and exceptions. The C headers hold each call's contract.
#pragma once

#include <alidade/client/cloud.hpp>
#include <alidade/client/cloud_file.hpp>
#include <alidade/client/context.hpp>
#include <alidade/client/graph.hpp>
#include <alidade/client/match_files.hpp>
#include <alidade/client/matches.hpp>
#include <alidade/client/model.hpp>
#include <alidade/client/neighbours.hpp>
#include <alidade/client/npy.hpp>
#include <alidade/client/problem.hpp>
#include <alidade/client/reduce.hpp>
#include <alidade/client/registration.hpp>

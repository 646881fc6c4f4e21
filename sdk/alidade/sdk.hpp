/// All that a plugin's author needs. A FACTOR TYPE is a struct of plain data with
///
///   static constexpr auto name = "acme.range";
///   using Shape = alidade::Shape<1, alidade::Pose3, alidade::Point3>;  // residuals, variables
///   template <class T>
///   ALIDADE_FN bool operator()(const T* a, const T* b, T* residual) const;
///
/// which returns false where it has no value. Jacobians are automatic unless it also has
///
///   template <class T>  // float or double; or no template, and double
///   ALIDADE_FN bool linearize(const double* a, const double* b, double* residual,
///                             T* by_a, T* by_b) const;
///
/// whose blocks are stored by rows and start as zeros. With a nested struct `Shared`, both take a
/// `const Shared&` first. For sizes set at run time see dynamic.hpp, and for Eigen add eigen.hpp.
///
/// A VARIABLE TYPE is a struct with
///
///   static constexpr auto name = "acme.positive";
///   static constexpr int kSize = 1, kTangentSize = 1;
///   template <class T>
///   ALIDADE_FN static void plus(const T* value, const T* step, T* moved);
///   template <class T>
///   ALIDADE_FN static void minus(const T* value, const T* origin, T* step);
///
/// poses.hpp shows the optional members. A LOSS is a struct of its parameters, all doubles, with
///
///   static constexpr auto name = "acme.welsch";
///   ALIDADE_FN void operator()(double chi2, double* rho) const;  // rho and its two derivatives
///
/// An INITIALISER, whose call plugin/initialiser.h describes, is a struct with
///
///   static constexpr auto name = "acme.trilateration";
///   static constexpr std::array kFactorTypes{"acme.range"};
///   static void estimate(const kernel::Cpu& threads, const alidade_initialiser_call& call);
///
/// A METRIC for matching descriptors is a struct with
///
///   static constexpr auto name = "acme.l1";
///   using Element = float;
///   ALIDADE_FN float operator()(const float* a, const float* b, int size) const;
///
/// metric.hpp has a faster form, for a distance that is a sum over the elements.
#pragma once

#include <alidade/dual.hpp>
#include <alidade/dynamic.hpp>
#include <alidade/metric.hpp>
#include <alidade/plugin.hpp>
#include <alidade/portable.hpp>
#include <alidade/poses.hpp>
#include <alidade/record.hpp>
#include <alidade/rotation.hpp>
#include <alidade/shape.hpp>

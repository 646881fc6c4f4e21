/// All that a plugin's author needs. A factor type is a struct of plain data with
///
///   static constexpr auto name = "acme.range";
///   using Shape = alidade::Shape<1, alidade::Point3, alidade::Point3>;  // residuals, variables
///   template <class T>
///   ALIDADE_FN bool operator()(const T* a, const T* b, T* residual) const;
///
/// which returns false where it has no value. Jacobians are automatic unless it also has
///
///   template <class T>  // float or double; or no template, and double
///   ALIDADE_FN bool linearize(const double* a, const double* b, double* residual,
///                             T* by_a, T* by_b) const;
///
/// whose blocks are stored by rows and start as zeros. For Eigen, add <alidade/eigen.hpp>.
#pragma once

#include <alidade/dual.hpp>
#include <alidade/plugin.hpp>
#include <alidade/portable.hpp>
#include <alidade/rotation.hpp>
#include <alidade/shape.hpp>

#pragma once

#include "pinion/ops/conversion.hpp"
#include "pinion/ops/convolution.hpp"
#include "pinion/ops/filters.hpp"
#include "pinion/ops/linear_algebra.hpp"
#include "pinion/ops/opencl_kernel.hpp"
#include "pinion/ops/pointwise.hpp"
#include "pinion/ops/reduction.hpp"
#include "pinion/ops/resampling.hpp"
#include "pinion/ops/shape.hpp"
#include "pinion/ops/spectral.hpp"

#include <fftw3.h>

#include <thread>

#include "loops/loops.hpp"
#include "loops/rows.hpp"

namespace pinion::bench::loops {

void lenia(HostFields& fields) {
  const Rows grid(fields);
  const int rows = static_cast<int>(grid.rows), columns = static_cast<int>(grid.columns);
  const Index terms = grid.rows * (columns / 2 + 1);
  float *a = fields.now(0), *u = fields.spare(0);
  const float* spectrum = fields.now(1);
  auto* waves = fields.spare<fftwf_complex>(1, terms);
  const auto run_once = [](fftwf_plan plan) {
    fftwf_execute(plan);
    fftwf_destroy_plan(plan);
  };
  fftwf_init_threads();
  fftwf_plan_with_nthreads(static_cast<int>(std::thread::hardware_concurrency()));

  run_once(fftwf_plan_dft_r2c_2d(rows, columns, a, waves, FFTW_ESTIMATE));
  const auto points = static_cast<float>(fields.grid.count());
#pragma omp parallel for
  for (Index k = 0; k < terms; ++k)
    for (float& part : waves[k]) part *= spectrum[k] / points;
  run_once(fftwf_plan_dft_c2r_2d(rows, columns, waves, u, FFTW_ESTIMATE));
  grid.each([&](Index y, Index) {
    grid.along_once<0>([own = grid.out(a, y), near = grid.in(u, y)](Index x, auto) {
      const float off = near[x] - 0.15F;
      own[x] = std::clamp(own[x] + 0.1F * (2 * std::exp(-50 * off * off) - 1), 0.F, 1.F);
    });
  });
}

}  // namespace pinion::bench::loops

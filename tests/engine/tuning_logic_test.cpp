// The tuner's rules, with no device and no real clock.

#include <gtest/gtest.h>

#include <set>

#include "tuning/budget.hpp"
#include "tuning/candidates.hpp"

namespace pinion::engine {
namespace {

constexpr int most = 8;

/// A call of `steps` steps, of which the first 200 have taken 10 ms each.
Budget two_seconds_into(std::uint64_t steps, double share = 0.1) {
  Budget budget(share, 2);
  budget.begin(50, steps);
  budget.note_steps(51, 100);
  budget.note_steps(52, 100);
  return budget;
}

TEST(Budget, CountsWhatThePresentCallStillNeeds) {
  EXPECT_EQ(two_seconds_into(1900).affordable_trials(most, 1), 0);
  EXPECT_EQ(two_seconds_into(2500).affordable_trials(most, 1), 1);
  EXPECT_EQ(two_seconds_into(1'000'000).affordable_trials(most, 1), most);
  EXPECT_EQ(two_seconds_into(1'000'000, 0).affordable_trials(most, 1), 0);
}

TEST(Budget, CountsTheTimingOfLongLaunches) {
  EXPECT_EQ(two_seconds_into(2500).affordable_trials(most, 32), 0);
}

TEST(Budget, BelievesNeitherASlowFirstLaunchNorTheSpeedOfAnotherCall) {
  Budget budget(0.1, 2);
  budget.begin(0, 1'000'000);
  budget.note_steps(3, 16);
  EXPECT_EQ(budget.affordable_trials(most, 1), 0);
  budget.note_steps(3.5, 500'000);
  EXPECT_EQ(budget.affordable_trials(most, 1), 0);

  budget = two_seconds_into(200);
  budget.begin(1000, 1'000'000);
  budget.note_steps(1000.001, 16);
  EXPECT_EQ(budget.affordable_trials(most, 1), 0);
}

TEST(Budget, ShortCallsNeverSpendMoreThanTheShareOfTheirOwnTime) {
  for (const bool builds_in_parallel : {false, true}) {
    Budget budget(0.1, 2);
    double now = 0;
    double stepping = 0;
    double tuning = 0;
    int largest = 0;
    for (int call = 0; call < 5000; ++call) {
      budget.begin(now += 7, 1);  // The time between calls pays for nothing.
      budget.note_steps(now += 0.1, 1);
      stepping += 0.1;
      if (const int trials = budget.affordable_trials(most, 1)) {
        const double seconds = builds_in_parallel ? 1.5 : 1.5 * trials;
        budget.note_trials(now += seconds, trials);
        tuning += seconds;
        largest = std::max(largest, trials);
      }
      ASSERT_LE(tuning, 0.1 * stepping + 1e-6);
    }
    EXPECT_GT(tuning, 0.05 * stepping);
    EXPECT_EQ(largest, most);
  }
}

TEST(CandidateOrder, StartsWithTheBestOfEachFamilyAndGoesOnBesideTheFastest) {
  std::vector<Candidate> all;
  for (int rows = 1; rows <= 20; ++rows) {
    for (int twin = 0; twin < 5; ++twin)
      all.push_back({{{.rows = rows}, 1 + 0.01 * rows + 0.001 * twin}, all.size()});
  }
  CandidateOrder order(all);
  const kernels::Schedule fastest{.rows = 18};
  std::set<std::size_t> taken;
  for (std::size_t family = 0; family < 12; ++family) {
    taken.insert(5 * family);
    EXPECT_EQ(order.take(fastest)->position, 5 * family);
  }
  const Candidate neighbour = *order.take(fastest);
  EXPECT_EQ(neighbour.schedule.rows, 18);
  taken.insert(neighbour.position);
  while (const auto next = order.take(fastest)) EXPECT_TRUE(taken.insert(next->position).second);
  EXPECT_EQ(taken.size(), all.size());
}

}  // namespace
}  // namespace pinion::engine

#include <sys/resource.h>

#include <csignal>

#include "blocks.hpp"
#include "encoding.hpp"
#include "ir/check.hpp"
#include "saved_run.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

namespace fs = std::filesystem;
using serialization::Manifest;

TEST_F(SavedRun, IsRefusedWhenCutShortOrExtended) {
  const std::string whole = contents();
  for (std::size_t size = 0; size < whole.size(); size += size < 64 || size + 200 > whole.size() ? 1 : 97) {
    overwrite(whole.substr(0, size));
    EXPECT_THAT([&] { inspect(path); }, fails_with(path.string())) << size;
  }
  EXPECT_THAT([&] { restore(path); }, fails_with(path.string(), "cut short"));
  overwrite(whole + "x");
  EXPECT_THAT([&] { restore(path); }, fails_with("after its end"));
}

TEST_F(SavedRun, IsRefusedWithAnyBitFlipped) {
  const std::string whole = contents();
  std::mt19937 random(1);
  for (std::size_t trial = 0; trial < 600; ++trial) {
    std::string damaged = whole;
    damaged[trial < 64 ? trial : random() % whole.size()] ^= static_cast<char>(1 << random() % 8);
    overwrite(damaged);
    EXPECT_THAT([&] { inspect(path); }, fails_with(path.string())) << trial;
  }
  std::string in_a_state = whole;
  in_a_state[whole.size() - 20] ^= 1;
  overwrite(in_a_state);
  EXPECT_THAT([&] { restore(path); }, fails_with("checksum"));
}

TEST_F(SavedRun, OtherFilesAreNamedForWhatTheyAre) {
  std::string newer = contents();
  newer[9] = 3;
  overwrite(newer);
  EXPECT_THAT([&] { restore(path); }, fails_with("format version 3", "newer Pinion"));
  overwrite("\x89PNG\r\n\x1a\n and so on");
  EXPECT_THAT([&] { restore(path); }, fails_with("not a Pinion checkpoint"));
  EXPECT_THAT([&] { restore(folder / "absent"); }, fails_with("absent", "No such file"));
  EXPECT_THAT([&] { restore(folder.path()); }, fails_with("directory"));
}

TEST_F(SavedRun, SurvivesASaveThatFails) {
  const std::string before = contents();
  machine.step();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t room : {rlim_t{100}, rlim_t{before.size() - 1}}) {
    const rlimit tight{room, usual.rlim_max};
    std::string message;
    setrlimit(RLIMIT_FSIZE, &tight);
    try {
      save(machine, path);
    } catch (const Error& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(message, "cannot write '" + path.string() + "': File too large");
  }
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT([&] { save(machine, folder / "absent/run"); }, fails_with("absent/run", "No such file"));
}

TEST_F(SavedRun, IsReplacedThroughALinkWithItsPermissions) {
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "latest");
  machine.step();
  save(machine, folder / "latest");
  EXPECT_EQ(inspect(path).steps, 38);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

/// Changes a checkpoint's content and keeps its checksums right.
class EditedRun : public SavedRun {
 protected:
  EditedRun() {
    serialization::BlockReader reader(path);
    for (std::string& block : blocks) block = reader.read();
    manifest = serialization::decode_manifest(blocks[0], reader.version());
    plan = *serialization::decode_plan(blocks[1], manifest.graph);
  }

  void write_blocks(const std::string& first, const std::string& second) const {
    std::ofstream file(path, std::ios::binary);
    serialization::BlockWriter writer(file);
    for (std::size_t k = 0; k < blocks.size(); ++k)
      writer.write(std::as_bytes(std::span(k == 0 ? first : k == 1 ? second : blocks[k])));
  }

  void write(const std::function<void(ir::Dataflow&, plan::Plan&)>& edit) const {
    Manifest edited_manifest = manifest;
    plan::Plan edited_plan = plan;
    edit(edited_manifest.graph, edited_plan);
    write_blocks(serialization::encode(edited_manifest), serialization::encode(edited_plan));
  }

  std::array<std::string, 7>
      blocks;  // The manifest, the records, two initial arrays, a parameter, two states.
  Manifest manifest;
  plan::Plan plan;
};

TEST_F(EditedRun, HasItsSourceBuiltOnlyWhenTrusted) {
  write([](ir::Dataflow&, plan::Plan& edited) { edited.kernels[0].source += "\n#error from the file\n"; });
  EXPECT_TRUE(same_fields(restore(path), machine));
  RestoreOptions trusting;
  trusting.trust_source = true;
  EXPECT_THAT([&] { restore(path, trusting); }, fails_with<BuildError>("from the file"));
}

TEST_F(EditedRun, WithRecordsOfAnotherReleaseIsCompiledFromItsGraph) {
  write_blocks(blocks[0], blocks[1].substr(0, 1) + "anything that a later release might write");
  Machine resumed = restore(path);
  EXPECT_EQ(resumed.step(9), machine.step(9));
  EXPECT_TRUE(same_fields(resumed, machine));
}

TEST_F(EditedRun, IsRefusedIfItCouldReachOutsideABuffer) {
  using Edit = std::function<void(ir::Dataflow&, plan::Plan&)>;
  const auto first = [](plan::Plan& p) -> kernels::Kernel& {
    return p.kernels[p.sections[plan::Step][0].kernel].kernel;
  };
  const std::vector<Edit> edits = {
      [](ir::Dataflow& g, plan::Plan& p) { p.buffers[p.fields[g.named["u"]].place.twin].bytes -= 4; },
      [](auto&, plan::Plan& p) { p.sections[plan::Step][0].arguments[0].buffer = 99; },
      [](auto&, plan::Plan& p) { p.stride_steps = 6; },
      [](auto&, plan::Plan& p) { p.sections[plan::Step].clear(); },
      [](auto&, plan::Plan& p) {
        p.kernels[p.sections[plan::Stride][0].kernel].kernel.schedule = {.scheme = kernels::Scheme::Tile,
                                                                         .rows = 10,
                                                                         .columns = 10,
                                                                         .group_rows = 32,
                                                                         .group_columns = 32,
                                                                         .steps = 5};
      },
      [](auto&, plan::Plan& p) {
        kernels::Kernel& kernel = stride_record(p).kernel;
        kernel.schedule = {.scheme = kernels::Scheme::Strip, .steps = 64};
        for (int k = 0; k < 3000; ++k) {
          kernel.body.code.push_back(
              {ir::Op::Neighbour, ir::Scalar::Float32, {kernel.body.results[0]}, {0, 32, 32}});
          kernel.body.results[0] = static_cast<ir::Value>(kernel.body.code.size() - 1);
        }
      },
      [](auto&, plan::Plan& p) { stride_record(p).kernel.stores[0].source.reset(); },
      [](ir::Dataflow& g, plan::Plan& p) {
        p.handovers.push_back({p.fields[g.named["u"]].place, p.uploads[0].place});
      },
      [](auto&, plan::Plan& p) { p.uploads[0].node = 3; },
      [&](auto&, plan::Plan& p) { first(p).domain = {10, 21}; },
      [&](auto&, plan::Plan& p) { first(p).stores[0].plane = 1; },
      [&](auto&, plan::Plan& p) { first(p).schedule.lanes = 3; },
      [&](auto&, plan::Plan& p) {
        std::ranges::find(first(p).body.code, ir::Op::Fold, &ir::Instruction::op)->data[0] += 1;
      },
      [](ir::Dataflow& g, auto&) { g.nodes[g.named["u"]].next = g.named["total"]; },
      [](ir::Dataflow& g, auto&) { g.nodes[g.named["total"]].reduction->extents = {9, 22}; },
      [](ir::Dataflow& g, auto&) { g.nodes.back().body.results[0] = 1000; }};
  for (std::size_t k = 0; k < edits.size(); ++k) {
    write(edits[k]);
    EXPECT_THAT([&] { restore(path); }, fails_with(path.string(), "unsound")) << "edit " << k;
  }
}

TEST(EditedRecords, OfFiltersAreRefusedIfTheyCouldReachOutside) {
  Graph g;
  const Field u = g.state("u", {6, 8});
  u.next(rfft_inverse(rfft(u) * g.coordinate({6, 5}, 0), {6, 8}));
  const ir::Dataflow graph = *ir::Access::graph(g);
  const ir::NodeId filter = *plan_for(g).calls().begin();
  const std::vector<std::function<void(ir::Call&)>> edits = {
      [](ir::Call& call) { call.axes = 1; },
      [](ir::Call& call) { call.axes = 7; },
      [](ir::Call& call) { call.operands[0] = call.operands[1]; },
      [](ir::Call& call) { call.operands[1] = 0; },
      [](ir::Call& call) { call.result = call.operands[1]; },
      [&](ir::Call& call) { call.result = filter; }};
  EXPECT_NO_THROW(ir::check(graph));
  for (std::size_t k = 0; k < edits.size(); ++k) {
    ir::Dataflow edited = graph;
    edits[k](*edited.nodes[filter].call);
    EXPECT_THROW(ir::check(edited), Error) << "edit " << k;
  }
}

TEST(EditedRecords, OfCallsScansScattersAndPortsAreRefusedIfTheyCouldReachOutside) {
  Graph g;
  const Field x = g.sensor("in", {{20, 32}, {3}}, [](Frame&) { return false; });
  g.probe("y", cumsum(real_part(fft(x)), 0) + sum(histogram(x, 5, 0, 1)));
  const ir::Dataflow graph = *ir::Access::graph(g);
  const plan::Plan plan = plan_for(g, with_schedules(Schedules::Gpu));
  const auto kernel = [](plan::Plan& p, kernels::Scheme scheme) -> kernels::Kernel& {
    return std::ranges::find(p.kernels, scheme,
                             [](const auto& record) { return record.kernel.schedule.scheme; })
        ->kernel;
  };
  const ir::NodeId call = *plan.calls().begin();
  using enum kernels::Scheme;
  const std::vector<std::function<void(ir::Dataflow&, plan::Plan&)>> edits = {
      [&](auto&, plan::Plan& p) { kernel(p, Scatter).schedule.groups = 1 << 20; },
      [&](auto&, plan::Plan& p) { kernel(p, Scatter).domain = {6}; },
      [&](auto&, plan::Plan& p) { kernel(p, Scatter).inputs[0].interleaved = 7; },
      [&](auto&, plan::Plan& p) { kernel(p, Scan).reduction->axis = 2; },
      [&](auto&, plan::Plan& p) { kernel(p, Scan).reduction->segment = 0; },
      [&](ir::Dataflow& edited, auto&) { edited.nodes[call].call->axes = 8; },
      [&](ir::Dataflow& edited, auto&) { edited.nodes[call].call->operands = {0}; },
      [&](ir::Dataflow& edited, auto&) { edited.ports[0].every = 0; },
      [&](ir::Dataflow& edited, auto&) { edited.ports.clear(); }};
  const auto check = [](const ir::Dataflow& checked, const plan::Plan& records) {
    ir::check(checked);
    plan::check(records, checked);
  };
  EXPECT_NO_THROW(check(graph, plan));
  for (std::size_t k = 0; k < edits.size(); ++k) {
    ir::Dataflow edited_graph = graph;
    plan::Plan edited_plan = plan;
    edits[k](edited_graph, edited_plan);
    EXPECT_THROW(check(edited_graph, edited_plan), Error) << "edit " << k;
  }
}

TEST_F(EditedRun, GivesUpItsStatesWhateverItsRecordsHold) {
  write([](ir::Dataflow&, plan::Plan& edited) { edited.buffers.clear(); });
  EXPECT_TRUE(same_bits(read_saved_field(path, "u"), machine.read("u")));
}

TEST_F(EditedRun, CannotSteerATerminal) {
  manifest.device = "\x1b[2J";
  write([](ir::Dataflow&, plan::Plan&) {});
  EXPECT_EQ(inspect(path).device, "?[2J");
}

TEST_F(EditedRun, NeverAllocatesForACountThatItsBytesCannotHold) {
  std::string vast = blocks[0];
  vast[7] = 0x7f;  // The top of the first string's length.
  write_blocks(vast, blocks[1]);
  EXPECT_THAT([&] { inspect(path); }, fails_with("ends early"));
}

}  // namespace
}  // namespace pinion::testing

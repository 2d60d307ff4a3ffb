#include "itk/few_filters.hpp"

namespace clvox::test {
namespace {

using Node = itk::ImageToImageFilter<Volume, Volume>;

/// A composite as ITK's guide teaches them: it grafts its input and its output onto an inner filter.
template <class Inner>
class Grafting : public Node {
 public:
  static Node::Pointer Make() {
    Node::Pointer node = new Grafting;
    node->UnRegister();
    return node;
  }

 protected:
  void GenerateData() override {
    const auto input = Volume::New();
    input->Graft(GetInput());
    const auto inner = after<Inner>(input);
    inner->SetConstant2(3);
    inner->GraftOutput(GetOutput());
    inner->Update();
    GraftOutput(inner->GetOutput());
    GetOutput()->SetLargestPossibleRegion(GetInput()->GetLargestPossibleRegion());  // The inner one saw only a chunk.
  }
};

enum class NodeKind { smooth, edges, cut, sum, graft, stream };

struct Blueprint {
  NodeKind kind;
  bool on_device;
  std::vector<int> inputs;  ///< -1 is the image.
  bool release{};
  bool in_place{};
};

/// Whether a way from `source` to `node` leads through a streamer.
bool streams(const std::vector<Blueprint>& nodes, int node, int source, bool streamed = false) {
  if (node == source || node < 0) return node == source && streamed;
  return std::any_of(nodes[node].inputs.begin(), nodes[node].inputs.end(), [&](int input) {
    return streams(nodes, input, source, streamed || nodes[node].kind == NodeKind::stream);
  });
}

std::vector<Blueprint> random_blueprints(std::mt19937& random) {
  std::vector<Blueprint> nodes;
  const auto earlier = [&] {
    return static_cast<int>(nodes.size()) - 1 -
           (random() % 3 == 0 ? static_cast<int>(random() % (nodes.size() + 1)) : 0);
  };
  for (auto count = 3 + random() % 6; count > 0; --count) {
    Blueprint node{static_cast<NodeKind>(random() % 6), random() % 4 != 0, {earlier()}};
    if (node.kind == NodeKind::sum) {
      // ITK itself fails if one input of a filter is streamed again while the other is updated.
      const int first = node.inputs[0];
      const int second = earlier();
      node.inputs.push_back(streams(nodes, first, second) || streams(nodes, second, first) ? first : second);
    }
    nodes.push_back(node);
  }
  // ITK itself fails if one input of a filter is released while the other is updated.
  const auto readers = [&](int index) {
    std::ptrdiff_t count = 0;
    for (const Blueprint& node : nodes) count += std::count(node.inputs.begin(), node.inputs.end(), index);
    return count;
  };
  for (int i = 0; i < std::ssize(nodes); ++i) {
    nodes[i].release = readers(i) == 1 && random() % 3 == 0;
    nodes[i].in_place = nodes[i].inputs[0] >= 0 && readers(nodes[i].inputs[0]) == 1 && random() % 2 == 0;
  }
  return nodes;
}

class RandomPipeline {
 public:
  RandomPipeline(const std::vector<Blueprint>& blueprints, bool mixed) : image_(sample<Volume>(1, {9, 8, 21})) {
    for (const Blueprint& blueprint : blueprints) {
      const Node::Pointer node = make(blueprint.kind, mixed && blueprint.on_device);
      for (unsigned i = 0; i < blueprint.inputs.size(); ++i) node->SetInput(i, output(blueprint.inputs[i]));
      node->SetReleaseDataFlag(blueprint.release);
      if (auto* in_place = dynamic_cast<itk::InPlaceImageFilter<Volume>*>(node.GetPointer()))
        in_place->SetInPlace(blueprint.in_place);
      nodes_.push_back(node);
      change(std::ssize(nodes_) - 1, 0.5);
    }
  }

  Volume* output(std::ptrdiff_t index) const { return index < 0 ? image_.GetPointer() : nodes_[index]->GetOutput(); }

  void change(std::ptrdiff_t index, double amount) const {
    Node* node = nodes_[index];
    if (auto* smooth = dynamic_cast<Smooth::Superclass*>(node)) smooth->SetVariance(amount < 0.5 ? 0.6 : 1.2);
    if (auto* edges = dynamic_cast<Edges::Superclass*>(node)) edges->SetUseImageSpacing(amount < 0.5);
    if (auto* streamer = dynamic_cast<Streamer*>(node))
      streamer->SetNumberOfStreamDivisions(2 + static_cast<unsigned>(4 * amount));
    if (auto* cut = dynamic_cast<Cut::Superclass*>(node)) {  // A floor, so that rounding errors stay small.
      cut->ThresholdBelow(static_cast<float>(60 * amount));
      cut->SetOutsideValue(static_cast<float>(60 * amount));
    }
    node->Modified();
  }

  /// Reads pixel by pixel, which no virtual function sees.
  std::vector<double> read(int index) const {
    nodes_[index]->UpdateLargestPossibleRegion();
    const Volume& image = *output(index);
    std::vector<double> values(image.GetBufferedRegion().GetNumberOfPixels());
    for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) values[i] = image.GetPixel(image.ComputeIndex(i));
    return values;
  }

  /// The filters that read the image are modified, or else the image is, or as ITK allows neither.
  void write(int index, std::size_t pixel, int announcement) const {
    if (index >= 0) nodes_[index]->UpdateLargestPossibleRegion();
    Volume& image = *output(index);
    image.SetPixel(
        image.ComputeIndex(static_cast<std::ptrdiff_t>(pixel % image.GetBufferedRegion().GetNumberOfPixels())), 900);
    if (announcement == 0) image.Modified();
    for (std::size_t i = index + 1; i < nodes_.size() && announcement == 1; ++i) nodes_[i]->Modified();
  }

  /// The filter gets a new output, and its readers keep the old one.
  void disconnect(int index) const {
    nodes_[index]->UpdateLargestPossibleRegion();
    const Volume::Pointer image = output(index);
    image->DisconnectPipeline();
    for (const Node::Pointer& node : nodes_) {
      auto* in_place = dynamic_cast<itk::InPlaceImageFilter<Volume>*>(node.GetPointer());
      if (in_place != nullptr && node->GetInput() == image) in_place->InPlaceOff();  // Nothing could make it again.
    }
  }

 private:
  template <class Ours>
  static Node::Pointer either(bool ours) {
    if (ours) return Ours::New().GetPointer();
    return Ours::Superclass::New().GetPointer();
  }

  static Node::Pointer make(NodeKind kind, bool ours) {
    switch (kind) {
      case NodeKind::smooth: return either<Smooth>(ours);
      case NodeKind::edges: return either<Edges>(ours);
      case NodeKind::cut: return either<Cut>(ours);
      case NodeKind::sum: return either<Sum>(ours);
      case NodeKind::stream: return Streamer::New().GetPointer();
      case NodeKind::graft: break;
    }
    return ours ? Grafting<Sum>::Make() : Grafting<Sum::Superclass>::Make();
  }

  Volume::Pointer image_;
  std::vector<Node::Pointer> nodes_;
};

}  // namespace

TEST_CASE("random pipelines of CPU and device filters equal those of CPU filters alone") {
  for (unsigned seed = 0; seed < (full_run() ? 1000 : 60); ++seed) {
    CAPTURE(seed);
    const Session session(seed % 2 == 1, seed % 4 < 2 ? test_context() : copying_context());
    std::mt19937 random(seed);
    const auto blueprints = random_blueprints(random);
    const RandomPipeline mixed(blueprints, true);
    const RandomPipeline stock(blueprints, false);
    const int last = static_cast<int>(blueprints.size()) - 1;
    for (int step = 0; step < 10; ++step) {
      CAPTURE(step);
      const auto action = random() % 8;
      const int index = static_cast<int>(random() % blueprints.size());
      const std::size_t number = random();
      for (const RandomPipeline* pipeline : {&mixed, &stock}) {
        if (action < 3) pipeline->change(index, static_cast<double>(number % 100) / 100);
        if (action == 3) pipeline->write(-1, number, static_cast<int>(number % 2));
        if (action == 4 || action == 5) pipeline->write(index, number, static_cast<int>(number % 3));
        if (action == 6) pipeline->output(index)->ReleaseData();
        if (action == 7) pipeline->disconnect(index);
      }
      // The values are about 100, and may be differences of such.
      for (const int read : {last, static_cast<int>(random() % blueprints.size())}) {
        const std::vector<double> expected = stock.read(read);
        REQUIRE(largest_difference(mixed.read(read), expected) < 2e-3);
      }
    }
  }
}

}  // namespace clvox::test

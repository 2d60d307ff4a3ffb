#pragma once

// Outlines, votes, and the distances between two masks.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/segmenting.hpp"

namespace clvox_itk {

namespace detail {

/// For a class that compares two images, and passes the first on as its output.
template <class Derived, class Stock>
class Comparison : public Filter<Derived, Stock> {
 public:
  void GenerateData() override {
    this->generate_outputs();
    if (this->RanOnDevice()) this->GraftOutput(this->itk::ProcessObject::GetInput(0));
  }

 protected:
  void AddImages(Job& job) override { job.input(pixels_of(this->GetInput())); }
};

template <class Derived, class Stock, Distances Kind>
class DistanceFilter : public Comparison<Derived, Stock> {
 protected:
  void Describe(Job& job) override {
    describe_distances(job.input(pixels_of(this->GetInput2())), Kind, this->GetUseImageSpacing());
    job.then([this](const Numbers& found) { found_ = found; });
  }

  double Greatest(std::size_t way) const { return found_.at(2 * way); }
  double Mean(std::size_t way) const { return found_.at(2 * way + 1); }

 private:
  Numbers found_;
};

}  // namespace detail

template <class... T>
class LabelContourImageFilter
    : public detail::Filter<LabelContourImageFilter<T...>, itk::LabelContourImageFilter<T...>> {
 protected:
  bool MayRunInPlace() const override { return false; }
  void Describe(detail::Job& job) override {
    detail::describe_contour(job, std::nullopt, detail::number(this->GetBackgroundValue()), this->GetFullyConnected());
  }
};

template <class... T>
class BinaryContourImageFilter
    : public detail::Filter<BinaryContourImageFilter<T...>, itk::BinaryContourImageFilter<T...>> {
 protected:
  bool MayRunInPlace() const override { return false; }
  void Describe(detail::Job& job) override {
    detail::describe_contour(job, detail::number(this->GetForegroundValue()),
                             detail::number(this->GetBackgroundValue()), this->GetFullyConnected());
  }
};

template <class... T>
class LabelVotingImageFilter : public detail::Filter<LabelVotingImageFilter<T...>, itk::LabelVotingImageFilter<T...>> {
  using Stock = itk::LabelVotingImageFilter<T...>;
  using Label = typename Stock::OutputPixelType;

 public:
  void Modified() const override {
    if (quiet_) ++quiet_changes_;
    if (!quiet_) Stock::Modified();
  }

 protected:
  detail::Effort GetEffort() override { return {static_cast<double>(this->GetNumberOfIndexedInputs())}; }
  void Describe(detail::Job& job) override {
    for (unsigned i = 1; i < this->GetNumberOfIndexedInputs(); ++i) job.input(detail::pixels_of(this->GetInput(i)));
    const Label label = this->GetLabelForUndecidedPixels();
    const bool chosen = Relabel(label);
    detail::describe_voting(job, chosen ? std::optional(detail::number(label)) : std::nullopt);
    job.then([this](const detail::Numbers& found) { Relabel(static_cast<Label>(found.at(0))); });
  }

 private:
  /// Changes the label of the ties, but neither the modified time nor whether the user has chosen it, which it returns.
  /// ITK shows that only in that unsetting the label then modifies the filter.
  bool Relabel(Label label) {
    quiet_ = true;
    quiet_changes_ = 0;
    this->UnsetLabelForUndecidedPixels();
    const bool chosen = quiet_changes_ > 0;
    this->SetLabelForUndecidedPixels(label);
    if (!chosen) this->UnsetLabelForUndecidedPixels();
    quiet_ = false;
    return chosen;
  }

  bool quiet_{};
  mutable int quiet_changes_{};
};

template <class... T>
class DirectedHausdorffDistanceImageFilter
    : public detail::DistanceFilter<DirectedHausdorffDistanceImageFilter<T...>,
                                    itk::DirectedHausdorffDistanceImageFilter<T...>, detail::Distances::one_way> {
  using Stock = itk::DirectedHausdorffDistanceImageFilter<T...>;

 public:
  typename Stock::RealType GetDirectedHausdorffDistance() const override {
    return this->RanOnDevice() ? this->Greatest(0) : Stock::GetDirectedHausdorffDistance();
  }
  typename Stock::RealType GetAverageHausdorffDistance() const override {
    return this->RanOnDevice() ? this->Mean(0) : Stock::GetAverageHausdorffDistance();
  }
};

template <class... T>
class HausdorffDistanceImageFilter
    : public detail::DistanceFilter<HausdorffDistanceImageFilter<T...>, itk::HausdorffDistanceImageFilter<T...>,
                                    detail::Distances::both_ways> {
  using Stock = itk::HausdorffDistanceImageFilter<T...>;

 public:
  typename Stock::RealType GetHausdorffDistance() const override {
    return this->RanOnDevice() ? std::fmax(this->Greatest(0), this->Greatest(1)) : Stock::GetHausdorffDistance();
  }
  typename Stock::RealType GetAverageHausdorffDistance() const override {
    return this->RanOnDevice() ? (this->Mean(0) + this->Mean(1)) / 2 : Stock::GetAverageHausdorffDistance();
  }
};

template <class... T>
class ContourMeanDistanceImageFilter
    : public detail::DistanceFilter<ContourMeanDistanceImageFilter<T...>, itk::ContourMeanDistanceImageFilter<T...>,
                                    detail::Distances::contours> {
  using Stock = itk::ContourMeanDistanceImageFilter<T...>;

 public:
  typename Stock::RealType GetMeanDistance() const override {
    return this->RanOnDevice() ? std::fmax(this->Mean(0), this->Mean(1)) : Stock::GetMeanDistance();
  }
};

}  // namespace clvox_itk

#pragma once

// The bases that put one of ITK's classes on the device. A class then only has to Describe() its settings.

#include "clvox/itk/detail/device_image.hpp"
#include "clvox/itk/detail/driver.hpp"
#include "clvox/itk/detail/stock_classes.hpp"

namespace clvox_itk::detail {

template <class Derived, class Stock>
class Process : public Stock, public Driver {
 public:
  using Self = Derived;
  using Superclass = Stock;
  using Pointer = itk::SmartPointer<Derived>;
  using ConstPointer = itk::SmartPointer<const Derived>;

  /// It asks no factory.
  static Pointer New() {
    Pointer filter = new Derived;
    filter->UnRegister();
    return filter;
  }
  static itk::LightObject* CreateOverride() {
    auto* const filter = new Derived;
    filter->MakeOverride();
    return filter;
  }
  itk::LightObject::Pointer CreateAnother() const override {
    const Pointer filter = New();
    if (IsOverride()) filter->MakeOverride();
    return filter.GetPointer();
  }

  void UpdateOutputData(itk::DataObject* output) override { update_outputs(output); }

 protected:
  explicit Process(Kind kind) : Driver(static_cast<Stock&>(*this), kind) {}

  /// Null if that input is absent, or a constant.
  template <class Image>
  const Image* InputImage(unsigned index) const {
    return dynamic_cast<const Image*>(this->itk::ProcessObject::GetInput(index));
  }
};

template <class Image>
bool may_run_in_place(const itk::InPlaceImageFilter<Image, Image>* filter) {
  return filter->GetInPlace() && filter->CanRunInPlace();
}
inline bool may_run_in_place(const void* /*filter*/) { return false; }

template <class Stock, class = void>
inline constexpr bool has_input = false;
template <class Stock>
inline constexpr bool has_input<Stock, std::void_t<typename Stock::InputImageType>> = true;

/// For a class whose outputs are images.
template <class Derived, class Stock, bool ItkHasCode = true>
class Filter : public Process<Derived, Stock> {
  using Output = std::remove_pointer_t<decltype(std::declval<Stock&>().GetOutput())>;

 public:
  itk::DataObject::Pointer MakeOutput(itk::ProcessObject::DataObjectPointerArraySizeType /*index*/) override {
    return DeviceImage<Output>::Make();
  }
  itk::DataObject::Pointer MakeOutput(const itk::ProcessObject::DataObjectIdentifierType& /*name*/) override {
    return DeviceImage<Output>::Make();
  }
  void GenerateInputRequestedRegion() override { this->request_regions(); }
  void GenerateData() override { this->generate_outputs(); }

 protected:
  Filter() : Process<Derived, Stock>(ItkHasCode ? Driver::Kind::stock : Driver::Kind::own) {
    // ITK's constructors have made plain images.
    for (unsigned i = 0; i < this->GetNumberOfIndexedOutputs(); ++i) this->SetNthOutput(i, DeviceImage<Output>::Make());
  }
  ~Filter() override { this->leave_outputs(); }

  void AddImages(Job& job) override {
    if constexpr (has_input<Stock>) {
      if (const auto* input = this->template InputImage<typename Stock::InputImageType>(0)) job.input(pixels_of(input));
    }
    for (unsigned i = 0; i < this->GetNumberOfIndexedOutputs(); ++i) job.output(pixels_of(this->GetOutput(i)));
  }
  PixelBytes GetPixelBytes() const override {
    PixelBytes bytes{0, sizeof(typename Output::InternalPixelType)};
    if constexpr (has_input<Stock>) bytes.input = sizeof(typename Stock::InputImageType::InternalPixelType);
    return bytes;
  }
  bool MayRunInPlace() const override { return may_run_in_place(this); }
  void ItkRequest() override { Stock::GenerateInputRequestedRegion(); }
  // NOLINTNEXTLINE(bugprone-parent-virtual-call): the override in between leads here.
  void ItkUpdate(itk::DataObject* output) override { Stock::UpdateOutputData(output); }
  void ItkGenerate() override { Stock::GenerateData(); }
};

/// For an itk::ImageSink.
template <class Derived, class Stock>
class Sink : public Process<Derived, Stock> {
 protected:
  Sink() : Process<Derived, Stock>(Driver::Kind::sink) {}

  void AddImages(Job& job) override {
    require(this->GetNumberOfStreamDivisions() <= 1, "it has several stream divisions");
    job.input(pixels_of(this->GetInput()));
  }
  PixelBytes GetPixelBytes() const override { return {sizeof(typename Stock::InputImageType::InternalPixelType), 0}; }

  // ITK calls its own GenerateData(), not an override. So all is done before its loop, which then has no turns.
  void BeforeStreamedGenerateData() override {
    by_itk_ ? Stock::BeforeStreamedGenerateData() : this->generate_outputs();
  }
  unsigned int GetNumberOfInputRequestedRegions() override {
    return by_itk_ ? Stock::GetNumberOfInputRequestedRegions() : 0;
  }
  void AfterStreamedGenerateData() override {
    if (by_itk_) Stock::AfterStreamedGenerateData();
  }
  void ItkUpdate(itk::DataObject* output) override {
    by_itk_ = false;
    Stock::UpdateOutputData(output);  // NOLINT(bugprone-parent-virtual-call): as above.
  }
  void ItkGenerate() override {
    by_itk_ = true;
    Stock::GenerateData();
    by_itk_ = false;
  }

 private:
  bool by_itk_{};
};

}  // namespace clvox_itk::detail

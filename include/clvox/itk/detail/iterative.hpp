#pragma once

#include "clvox/itk/detail/filter.hpp"

namespace clvox_itk::detail {

/// For an itk::FiniteDifferenceImageFilter. The device runs all its iterations at once.
template <class Derived, class Stock>
class IterativeFilter : public Filter<Derived, Stock> {
 protected:
  Effort GetEffort() override { return {1, static_cast<double>(this->GetNumberOfIterations())}; }
  void AddImages(Job& job) override {
    require(!this->HasObserver(itk::IterationEvent()), "its iterations are observed");
    require(!this->GetManualReinitialization(), "it is reinitialised by hand");
    require(this->GetDifferenceFunction().GetPointer() == function_.GetPointer(),
            "its difference function is replaced");
    Filter<Derived, Stock>::AddImages(job);
    job.reals();
  }

  /// For an operation that always runs every iteration.
  void RunIterations(Job& job, const char* operation) {
    job.run(operation)
        .set("plain", true)
        .set("iterations", this->GetNumberOfIterations())
        .set("time_step", this->GetTimeStep())
        .set("use_spacing", this->GetUseImageSpacing());
    job.then([this](const Numbers&) { this->m_ElapsedIterations = this->GetNumberOfIterations(); });
  }

 private:
  const itk::LightObject::ConstPointer function_{this->GetDifferenceFunction().GetPointer()};
};

}  // namespace clvox_itk::detail
